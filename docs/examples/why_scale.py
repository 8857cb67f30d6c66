"""Why scale: gradient descent on share prices diverges until the columns share one range."""

import numpy as np

import foldwise as fw

# Open, high, volume, low and close. The close is predicted from the others.
PRICES = np.array(
    [
        [828.659973, 833.450012, 908100, 828.349976, 831.659973],
        [823.02002, 828.070007, 1828100, 821.655029, 828.070007],
        [819.929993, 824.400024, 1438100, 818.97998, 824.159973],
        [816, 820.958984, 1008100, 815.48999, 819.23999],
        [819.359985, 823, 1188100, 818.469971, 818.97998],
        [819, 823, 1198100, 816, 820.450012],
        [811.700012, 815.25, 1098100, 809.780029, 813.669983],
        [809.51001, 816.659973, 1398100, 804.539978, 809.559998],
    ]
)


def descend(table, rate=1e-5, n_steps=2001):
    """Regress the last column on the others. Returns each step's loss, and the last predictions."""
    X, y = np.column_stack([table[:, :-1], np.ones(len(table))]), table[:, -1]
    weights = np.random.default_rng(0).normal(size=X.shape[1])
    losses = []
    with np.errstate(over="ignore", invalid="ignore"):  # Divergence is the point.
        for _ in range(n_steps):
            errors = X @ weights - y
            losses.append(np.mean(errors**2))
            weights -= rate * 2 * X.T @ errors / len(y)
        return losses, X @ weights


def main():
    losses, _ = descend(PRICES)
    print(f"raw:    loss {losses[0]:.4g} -> {losses[-1]:.4g}")

    losses, predictions = descend(fw.column_range(PRICES).scale(PRICES))
    print(f"scaled: loss {losses[0]:.4g} -> {losses[-1]:.4g}")

    closes = fw.column_range(PRICES[:, -1:]).unscale(predictions[:, np.newaxis])
    print("predicted closes:", closes.ravel().round(2))


if __name__ == "__main__":
    main()
