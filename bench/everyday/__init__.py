"""Textbook models as users write them, solved with no options.

A script can use the cases too, with the repository and the package on PYTHONPATH:

    from bench.everyday.cases import CASES

    case = CASES["knapsack-480/cqm"]            # PROBLEM/WRITER, or PROBLEM/WRITER-x100
    written = case.write()                      # .model is a dimod BQM or a boltzkit.Model
    score = written.score(boltzkit.solve(written.model, time=2).as_dict())
    score.value, score.broken                   # in the problem's terms; 0 broken is feasible

For the writer `model`, call `written.model.solve(time=2)`. Either way the labels are 0, 1, 2 and so
on, and `score` also takes a list of values in that order, such as the command's `solution`.
Cases with `held_out` set are for judging a change, never for tuning it.

`python -m bench.everyday.export FOLDER [NAME ..]` writes the cases as COO and LP files, with an index.
A NAME, as for `--only`, is a case, an instance, a family, small, large, tuning or held-out.
"""
