import io
import json
import os
import pathlib
import tarfile

from tensorflow import keras

import tf_legacy

with tarfile.open("served.tgz", "w:gz") as archive:
    for name in ("birds/wren/1.txt", "birds/lark/2.txt"):
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())

origin = pathlib.Path("served.tgz").absolute().as_uri()
folder = tf_legacy.untarred(keras.utils.get_file("birds.tar.gz", origin, cache_dir="."))
print("RESULT", json.dumps(sorted(os.listdir(folder))))
