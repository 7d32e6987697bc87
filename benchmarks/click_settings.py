"""What every library is given on Gowalla, under evorec's names.

`item-knn` has its defaults. The others were the best of a few tries on a split of the training
events.
"""

LENGTH = 20
RP3BETA = {"k": 200, "alpha": 0.5, "beta": 0.3}
ITEM_KNN = {"k": 60, "shrinkage": 10.0}
IALS = {"factors": 64, "regularization": 25.0, "confidence": 50.0, "epochs": 10}
