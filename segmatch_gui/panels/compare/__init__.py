"""The Compare tab: two layers, many layers, a result against people, and tuning."""
