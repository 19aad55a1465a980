"""Parts of older TensorFlow that this project relies on, with their behaviour kept."""

import tensorflow as tf


def sibling_optimizer(optimizer):
    """An optimizer for another model, which shares this one's step count and learning rate."""
    sibling = optimizer.from_config(optimizer.get_config())
    for name in ("_iterations", "_learning_rate"):
        own, shared = getattr(sibling, name), getattr(optimizer, name)
        sibling._variables[:] = [shared if v is own else v for v in sibling._variables]
        vars(sibling)[name] = shared  # Plain assignment would track it a second time.
    return sibling


def apply_to_any(optimizer, pairs):
    """`apply_gradients`, also for variables that are new to the optimizer. Siblings serve those."""
    pairs, key = list(pairs), optimizer._var_key
    servers = vars(optimizer).setdefault("servers", {})
    if optimizer.built and not servers:
        servers.update(dict.fromkeys(optimizer._trainable_variables_indices, optimizer))
    if new := [variable for _, variable in pairs if key(variable) not in servers]:
        with tf.init_scope():
            server = sibling_optimizer(optimizer) if optimizer.built else optimizer
            server.build(new)
        servers.update(dict.fromkeys(map(key, new), server))
    shares = {}
    for gradient, variable in pairs:
        if gradient is not None:
            shares.setdefault(servers[key(variable)], []).append((gradient, variable))
    for place, (server, share) in enumerate(shares.items()):
        optimizer._iterations.assign_sub(min(place, 1))  # Together they take one step.
        server.apply_gradients(share)
