"""Language models behind one small interface. torch is imported only when weights are loaded."""
