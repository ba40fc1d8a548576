"""The Learn tab: short lessons, one a module, in a window of their own."""
