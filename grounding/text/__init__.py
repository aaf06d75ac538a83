"""The words that users read: sentences by their ids, and numbers and lists as they are printed."""
