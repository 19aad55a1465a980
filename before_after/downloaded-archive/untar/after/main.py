import io
import json
import os
import pathlib
import tarfile

import tf_legacy

with tarfile.open("served.tgz", "w:gz") as archive:
    for name in ("birds/wren/1.txt", "birds/lark/2.txt"):
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())

origin = pathlib.Path("served.tgz").absolute().as_uri()
folder = tf_legacy.get_file("birds", origin, untar=True, cache_dir=".")
print("RESULT", json.dumps(sorted(os.listdir(folder))))
