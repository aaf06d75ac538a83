"""Changes to the state of a name: real ones by a hook on a block, and their gradients."""
