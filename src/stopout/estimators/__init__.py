"""DT-ELM, layer by layer. Nothing here knows of learners.

`decision`, `enhancement`, `mapping` and `improved_elm` are the paper's four layers, and `plus` is our
improvement on them. They need NumPy alone. `classifiers` gives them scikit-learn's interface.
"""
