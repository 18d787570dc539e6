"""The Orchestrator says when: a state machine in plain code, with hard caps. Start with `machine`."""
