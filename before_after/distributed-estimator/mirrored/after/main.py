import json

from tf_legacy import RunConfig

config = RunConfig(
    save_checkpoints_steps=50
)
print("RESULT", json.dumps([config.save_checkpoints_steps, config.save_checkpoints_secs]))
