"""The Describe tab: look inside pair descriptors, and search with them."""
