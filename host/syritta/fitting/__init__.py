"""What `syritta fit` needs around the fitter: experiments from tables, and a report."""
