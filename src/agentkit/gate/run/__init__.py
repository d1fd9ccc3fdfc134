"""Running a gate's command once, and observing it."""
