"""Cross-validates the scikit-learn estimators, at their defaults, on each .npz file in a folder.

A file holds `X` (an instance a row), `bag` (each row's bag) and `label` (one for each bag, in sorted order).
"""

from pathlib import Path

import numpy as np
import typer
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from mil_hand_detection.learning import BatchMILBoost, OnlineMILBoost

FOLDS = 10


def main(folder: Path, repeats: int = 5, jobs: int = 1) -> None:
    """Print the accuracy in per cent: its mean and deviation over the repeats."""
    files = sorted(folder.glob("*.npz"))
    if not files:
        raise typer.BadParameter(f"{folder} holds no .npz file")
    print("| Data | Batch | Online |\n|---|---|---|")
    for file in files:
        with np.load(file) as data:
            instances, owners, labels = data["X"], data["bag"], data["label"]
        bags = [instances[owners == bag] for bag in np.unique(owners)]
        cells = []
        for estimator in (BatchMILBoost, OnlineMILBoost):
            accuracies = []
            for seed in range(repeats):
                folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
                said = cross_val_predict(estimator(random_state=seed), bags, labels, cv=folds, n_jobs=jobs)
                accuracies.append(100 * np.mean(said == labels))
            cells.append(f"{np.mean(accuracies):.1f} ± {np.std(accuracies):.1f}")
        print(f"| {file.stem} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
