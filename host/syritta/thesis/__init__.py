"""The free-flying shadower of A. J. Anderson's thesis (Queen Mary, University of London, RR-03-06, 2003)."""
