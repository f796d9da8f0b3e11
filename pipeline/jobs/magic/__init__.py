"""The road from seeds to magic squares: a square's mates, the pairs of an order, and the squares that pairs make."""
