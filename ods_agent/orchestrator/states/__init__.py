"""One module a state. Each has `handle(run)`, which does the state's work and names the next state."""
