"""What follows a validation: reporting it, explaining a model, and carrying it to another clinic."""

from collections.abc import Iterator

from jobs import model
from line import Line, race
from workshop import FORECAST, Cohort, Run, fastest, run_peer


def explain(cohort: Cohort) -> Iterator[Line]:
    command, count = (
        f"ern-explain -m {model(cohort)} --at 36",
        cohort.subjects // 20 + 1,
    )
    fullest = "awk -F, '$3 == \"AD\" && ++rows[$1] > most { most = rows[$1]; id = $1 } END { print id }'"
    repeated = "awk -F, -v OFS=, 'NR == 1; NR > 1 { for (i = 0; i < 10; i++) { $1 += 1e5; print } }'"
    tenth = cohort.make("tenth.st", f"{cohort.simulate(count)} --tidy | adni-clean")
    many = cohort.make("tenfold.st", f"{cohort.simulate(count)} --tidy | {repeated} | adni-clean")
    subject = cohort.run(f"{command} --samples 4 {tenth} | {fullest}").output.strip()
    one = cohort.make("fullest.st", f"{cohort.simulate()} | adni-clean --where RID={subject}")
    single = fastest(f"{command} {one}", cohort.folder)
    variables = single.output.count(",AD,") - 1
    yield Line(
        "explain one patient",
        single,
        target="< 0.2 s",
        met=single.seconds < 0.2,
        notes=f"{variables} variables",
    )
    few, all_of_them = (fastest(f"{command} {study} >/dev/null", cohort.folder) for study in (tenth, many))
    growth = all_of_them.seconds / few.seconds
    yield Line(
        f"explain {10 * count} patients",
        all_of_them,
        "a tenth",
        few,
        growth,
        "<= 12x",
        growth <= 12,
    )
    visits = cohort.make("explained.csv", f"adni-dump visits {many}")
    notes = "1024 forecasts each; the peer explains XGBoost on last values, scaled from 20 patients"
    yield race(
        "explain, beside shap",
        all_of_them,
        "shap",
        run_peer("shapley.py", visits, cohort.folder),
        1,
        notes,
    )


def update(cohort: Cohort) -> Iterator[Line]:
    """Beside what one would do without it: cross-validate and train a model on the clinic alone."""
    first = f"{cohort.simulate()} | adni-clean | adni-split --deploy | adni-norm | adni-fill | ern-train"
    parent = cohort.make("parent.ern", f"{first} | adni-dump model")
    simulate = f"adni-sim --schema tadpole --subjects {cohort.subjects // 10 + 50} --seed {cohort.seed + 1}"
    clinic = cohort.make("clinic.st", f"{simulate} | adni-clean")
    ours = fastest(f"ern-update -m {parent} {clinic} >/dev/null", cohort.folder)
    train = "adni-norm | adni-fill | ern-train"
    scored = f"adni-split --folds 5 --landmark each {clinic} | {train} | ern-predict | ern-metrics"
    anew = fastest(f"{scored} && adni-split --deploy {clinic} | {train} >/dev/null", cohort.folder)
    notes = f"{cohort.subjects // 10 + 50} local subjects; three methods against one"
    yield Line(
        "ern-update",
        ours,
        "training anew",
        anew,
        anew.seconds / ours.seconds,
        notes=notes,
    )


def report(cohort: Cohort, tenth: Cohort) -> Iterator[Line]:
    def page(one: Cohort) -> Run:
        planned = f"adni-clean {one.table} | adni-split --folds 5 --landmark each"
        forecasts = one.make("landmarks.st", " | ".join([planned, *FORECAST]))
        return fastest(f"ern-report {forecasts}", one.folder)

    ours, theirs = page(cohort), page(tenth)
    growth = ours.seconds / theirs.seconds
    notes = (
        f"from every visit, 1000 resamples; {ours.cpu_seconds:.1f} s of CPU; a page of {len(ours.output) / 1024:.0f} kB"
    )
    yield Line("ern-report", ours, "a tenth", theirs, growth, "<= 12x", growth <= 12, notes)
