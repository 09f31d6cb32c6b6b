"""The tables and figures of Rañó and Iglesias, from our own runs."""
