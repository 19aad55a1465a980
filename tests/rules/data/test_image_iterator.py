from workspace import fixed


def test_next_on_an_image_iterator():
    head = "from tensorflow.keras.preprocessing.image import ImageDataGenerator\n"
    text = head + "flow = ImageDataGenerator().flow(x)\nflow.next()\nother.flow(x).next()\n"
    assert fixed(text) == text.replace("flow.next()", "next(flow)")
