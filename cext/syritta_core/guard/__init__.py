"""The one guard between every law and the wheels. It trusts none of them."""
