"""What follows from results. Everything here is a pure function of marked columns."""
