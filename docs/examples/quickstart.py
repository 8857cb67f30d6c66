"""Cross-validate a classifier on the wine data that ships with scikit-learn.

The folds are shuffled and stratified, and each is scaled by its own training rows.
"""

from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

import foldwise as fw

wine = load_wine()
cultivars = wine.target_names[wine.target]

result = fw.evaluate(KNeighborsClassifier(), wine.data, cultivars, scale=True, random_state=0)
print(result)

low, high = result.interval("recall", label="class_1")
print(f"\n95% interval for the recall of class_1: {low:.3f} to {high:.3f}")
