"""The widgets that draw the figures of a page, one file for each kind."""
