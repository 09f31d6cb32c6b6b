"""One run, drawn: figures, an animation and the page that holds them."""
