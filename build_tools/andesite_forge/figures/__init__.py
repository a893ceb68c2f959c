"""`forge figures`: the measured tables of docs/performance.md that need no GPU."""
