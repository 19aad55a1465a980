"""Each metric, with each argument, on the data of the losses: updated twice, and then reset."""

import re

from survey.families import losses
from survey.generating import is_gone, public, table, variations, written
from survey.probe import Probe

BISECTED = True
ON_OLDER = r"on (one-hot|classes|flat-labels|column)$"
VALUES = losses.VALUES | table("""
    thresholds: 0.3 | [0.2, 0.6] | 0 | 1.0 | (0.6, 0.2) | np.array([0.2, 0.6])
    top_k class_id: 1 | 2
    num_thresholds: 5
    curve: "PR" | "pr"
    summation_method: "minoring" | "majoring"
    multi_label: True
    label_weights: [1.0, 2.0, 0.5]
    num_labels num_classes: 3
    sensitivity specificity precision recall: 0.5 | 1 | 0.0
    target_class_ids: [0, 1] | [1]
    sparse_y_true sparse_y_pred: True | False
    normalizer: [[1.0, 2.0, 3.0]] * 4
    average: "micro" | "macro" | "weighted"
    beta: 2.0
    class_aggregation: None | "variance_weighted_average"
    num_regressors: 1
    fn: lambda y, p: abs(y - p) | lambda y, p: tf.reduce_mean(abs(y - p))
    dtype: "float64" | "int32"
""")
CROSSED = [("top_k", "class_id"), ("curve", "summation_method"), ("multi_label", "label_weights")]


def probes(release):
    yield from losses.functions(release, "metrics")
    for name, symbol in public(release, "metrics", "class").items():
        if name == "Metric":
            continue
        api = f"metrics.{name}"
        base, changes = variations(name, symbol.signature, VALUES, CROSSED)
        cases = list(losses.cases(name, changes, weighted=True))
        for change, kind, weights in cases[:1] if is_gone(release, api) else cases:
            given = "p" if re.fullmatch("Mean|Sum|MeanTensor", name) else "y, p"
            more = f", sample_weight=tf.constant({losses.WEIGHTS[weights][0]})" if weights else ""
            data = losses.given(name, kind)
            if name in ("Accuracy", "IoU", "MeanIoU") and kind in ("one-hot", "steps"):
                data += "p = tf.round(p)\n"
            body = (
                f"{data}metric = keras.{api}({written(base | change)})\n"
                f"value_of(metric.update_state({given}{more}))\n"
                f"value_of(metric.update_state({given.replace('p', 'p[::-1]')}))\n"
                'see("value", metric.result())\n'
            )
            if not change and not weights and kind == next(iter(losses.data_for(name))):
                body += f'see("state", metric.variables)\nsee("call", metric({given}))\n'
                body += 'metric.reset_states()\nsee("reset", metric.result())'
            yield Probe(api, losses.label(change, kind, weights), body)
