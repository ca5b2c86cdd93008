"""Training the default analyzer."""
