import json

from tensorflow.keras.preprocessing.sequence import pad_sequences

print("RESULT", json.dumps(pad_sequences([[1, 2], [3]], maxlen=3).tolist()))
