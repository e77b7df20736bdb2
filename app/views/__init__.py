"""The app's pages, and the parts they are made of."""
