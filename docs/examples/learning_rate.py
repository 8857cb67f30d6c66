"""Three learning rates for softmax regression, judged on one-hot labels."""

import numpy as np

import foldwise as fw

x_train = np.array(
    [[1, 2, 1], [1, 3, 2], [1, 3, 4], [1, 5, 5], [1, 7, 5], [1, 2, 5], [1, 6, 6], [1, 7, 7]]
)
y_train = np.eye(3)[[2, 2, 2, 1, 1, 1, 0, 0]]
x_test = np.array([[2, 1, 1], [3, 1, 2], [3, 3, 4]])
y_test = np.eye(3)[[2, 2, 2]]


def softmax(logits):
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def train(rate):
    """The loss at each step of gradient descent, and the matrix of the test rows."""
    rng = np.random.default_rng(0)
    weights, bias = rng.normal(size=(3, 3)), rng.normal(size=3)
    losses = []
    for _ in range(2001):
        chances = softmax(x_train @ weights + bias)
        with np.errstate(divide="ignore", invalid="ignore"):  # An overshoot takes log(0).
            losses.append(-(y_train * np.log(chances)).sum(axis=1).mean())
        if not np.isfinite(losses[-1]):
            break
        errors = (chances - y_train) / len(x_train)
        weights -= rate * x_train.T @ errors
        bias -= rate * errors.sum(axis=0)
    return losses, fw.confusion(y_test, x_test @ weights + bias, class_axis=-1)


runs = {rate: train(rate) for rate in (0.1, 10, 1e-5)}
for rate, (losses, matrix) in runs.items():
    print(
        f"rate {rate:<6} loss {losses[0]:.3f} -> {losses[-1]:.3f} in {len(losses)} steps, "
        f"test accuracy {matrix.accuracy():.2f}"
    )
