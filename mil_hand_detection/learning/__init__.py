"""The learners, the model file and the scikit-learn estimators."""
