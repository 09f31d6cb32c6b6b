"""Small neural networks, learnt from arrays. Inputs and outputs have a row a signal and a column a sample."""
