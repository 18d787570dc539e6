"""Skills do the work: one job each, behind one contract, with no say in what happens next."""
