"""The rules by which edits are judged. They read only what the agent itself can see."""
