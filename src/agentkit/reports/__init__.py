"""Field reports and decision records: scaffolding them, reading them and checking them."""
