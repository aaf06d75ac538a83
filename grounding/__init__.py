"""Does a text-only language model's idea of colour, direction or space line up with the world?"""
