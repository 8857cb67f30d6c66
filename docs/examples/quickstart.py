"""Cross-validate a classifier on the wine data that ships with scikit-learn.

The folds are shuffled and stratified, and each is scaled by its own training rows.
"""

from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

import foldwise as fw

wine = load_wine()
cultivars = wine.target_names[wine.target]

result = fw.evaluate(KNeighborsClassifier(), wine.data, cultivars, cv=5, random_state=0)
print(result)

low, high = result.confusion.interval("accuracy", random_state=0)
print(f"\n95% interval for the accuracy: {low:.3f} to {high:.3f}")
