"""From a task to what was found about its step."""
