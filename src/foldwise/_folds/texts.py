"""The docstring text that several splitting functions and classes share."""

from foldwise._public import shared_text

TEXTS = {
    "arrays": """
        *arrays : arrays, data frames, sparse matrices or lists
            Data with equally many rows. Parts keep their container, and sparse ones are CSR.""",
    "balance": """
        balance : {"classes", "labels", "quantiles"}, default="classes"
            What `stratify` holds. "classes": each row's class, or several columns whose distinct
            rows are the classes. "labels": a dense or sparse matrix of 0 and 1, with a column for
            each label. "quantiles": a number or date for each row, whose spread is kept.""",
    "random_state": """
        random_state : int, RandomState or Generator, optional
            The source of randomness. By default, the one that `np.random.seed` seeds.""",
    "unused_data": """
        X, y, groups : object, optional
            Unused. They are there for scikit-learn.""",
    "splits": """
        iterator of (train, test)
            For each split, two int64 arrays of row numbers.""",
}

documented = shared_text(**TEXTS)
