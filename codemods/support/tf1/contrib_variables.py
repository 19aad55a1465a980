"""The variable helpers of `contrib.framework` and slim."""

# mypy: allow-untyped-defs, allow-untyped-calls

import functools
import logging
import re

import tensorflow as tf
import tensorflow.compat.v1 as tf1

from codemods.support.tf1.arg_scopes import add_arg_scope


@add_arg_scope
def slim_variable(
    name,
    shape=None,
    dtype=None,
    initializer=None,
    regularizer=None,
    trainable=True,
    collections=None,
    caching_device=None,
    device=None,
    partitioner=None,
    custom_getter=None,
    use_resource=None,
):
    """`slim.variable`."""
    getter = tf1.get_variable
    if custom_getter:
        getter = functools.partial(custom_getter, reuse=tf1.get_variable_scope().reuse)
    collections = [tf1.GraphKeys.GLOBAL_VARIABLES] if collections is None else collections
    with tf1.device(device or ""):
        return getter(
            name,
            shape=shape,
            dtype=dtype,
            initializer=initializer,
            regularizer=regularizer,
            trainable=trainable,
            collections=list(dict.fromkeys(collections)),
            caching_device=caching_device,
            partitioner=partitioner,
            use_resource=use_resource,
        )


@add_arg_scope
def model_variable(
    name,
    shape=None,
    dtype=tf.float32,
    initializer=None,
    regularizer=None,
    trainable=True,
    collections=None,
    caching_device=None,
    device=None,
    partitioner=None,
    custom_getter=None,
    use_resource=None,
):
    """A variable that is also in `MODEL_VARIABLES`."""
    usual = [tf1.GraphKeys.GLOBAL_VARIABLES, tf1.GraphKeys.MODEL_VARIABLES]
    return slim_variable(
        name,
        shape=shape,
        dtype=dtype,
        initializer=initializer,
        regularizer=regularizer,
        trainable=trainable,
        collections=[*(collections or []), *usual],
        caching_device=caching_device,
        device=device,
        partitioner=partitioner,
        custom_getter=custom_getter,
        use_resource=use_resource,
    )


def local_variable(initial_value, validate_shape=True, name=None, use_resource=None):
    return tf1.Variable(
        initial_value,
        trainable=False,
        collections=[tf1.GraphKeys.LOCAL_VARIABLES],
        validate_shape=validate_shape,
        name=name,
        use_resource=use_resource,
    )


def collect_once(collection, value):
    if not any(value is known for known in tf1.get_collection(collection)):
        tf1.add_to_collection(collection, value)


def add_model_variable(var):
    collect_once(tf1.GraphKeys.MODEL_VARIABLES, var)


def get_variables(scope=None, suffix=None, collection=tf1.GraphKeys.GLOBAL_VARIABLES):
    """The variables whose names start with `scope` and end with `suffix`. Both are patterns."""
    pattern = scope.name if isinstance(scope, tf1.VariableScope) else scope
    if suffix is not None:
        pattern = f"{pattern or ''}.*{suffix}{'' if ':' in suffix else ':'}"
    return tf1.get_collection(collection, pattern)


def get_model_variables(scope=None, suffix=None):
    return get_variables(scope, suffix, tf1.GraphKeys.MODEL_VARIABLES)


def get_local_variables(scope=None, suffix=None):
    return get_variables(scope, suffix, tf1.GraphKeys.LOCAL_VARIABLES)


def get_trainable_variables(scope=None, suffix=None):
    return get_variables(scope, suffix, tf1.GraphKeys.TRAINABLE_VARIABLES)


def get_variables_by_suffix(suffix, scope=None):
    return get_variables(scope, suffix)


def get_variables_by_name(given_name, scope=None):
    return get_variables(scope, f"/{given_name}:|^{given_name}:")


def get_unique_variable(var_op_name):
    for candidate in get_variables(var_op_name):
        if candidate.op.name == var_op_name:
            return candidate
    raise ValueError(f"there is no variable {var_op_name}")


def get_variables_to_restore(include=None, exclude=None):
    """The variables under the scopes in `include`, or else all, but for those under `exclude`."""
    if isinstance(include, str) or isinstance(exclude, str):
        raise TypeError("include and exclude are lists of scopes")
    unwanted = {found.name for scope in exclude or [] for found in get_variables(scope)}
    scopes = [None] if include is None else include
    return [
        found for scope in scopes for found in get_variables(scope) if found.name not in unwanted
    ]


def filter_variables(var_list, include_patterns=None, exclude_patterns=None, reg_search=True):
    find = re.search if reg_search else re.match
    return [
        candidate
        for candidate in var_list
        if (include_patterns is None or any(find(p, candidate.name) for p in include_patterns))
        and not any(find(p, candidate.name) for p in exclude_patterns or [])
    ]


def assign_from_checkpoint_fn(
    model_path, var_list, ignore_missing_vars=False, reshape_variables=False
):
    """A function of a session that restores these variables, or None if the file has none."""
    if not var_list:
        raise ValueError("var_list cannot be empty")
    if ignore_missing_vars:
        stored = tf.train.load_checkpoint(model_path)
        named = var_list if isinstance(var_list, dict) else {v.op.name: v for v in var_list}
        var_list = {name: found for name, found in named.items() if stored.has_tensor(name)}
        for name in sorted(named.keys() - var_list.keys()):
            logging.warning("Variable %s is missing from checkpoint %s", name, model_path)
    if not var_list:
        return None
    saver = tf1.train.Saver(var_list, reshape=reshape_variables)
    return lambda session: saver.restore(session, model_path)


def analyze_vars(variables, print_info=False):
    """How many numbers and how many bytes the variables hold."""
    lines, count, size = ["-" * 9, "Variables: name (type shape) [size]", "-" * 9], 0, 0
    for each in variables:
        numbers = each.shape.num_elements() or 0
        count, size = count + numbers, size + numbers * each.dtype.size
        kind = f"{each.dtype.name} {'x'.join(map(str, each.shape))}"
        lines.append(f"{each.name} ({kind}) [{numbers}, bytes: {numbers * each.dtype.size}]")
    if print_info:
        totals = f"Total size of variables: {count}", f"Total bytes of variables: {size}"
        print(*lines, *totals, sep="\n")
    return count, size
