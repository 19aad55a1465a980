from tensorflow.keras.preprocessing import image


def read(path, is_grey):
    return image.img_to_array(image.load_img(path, color_mode="grayscale" if is_grey else "rgb"))
