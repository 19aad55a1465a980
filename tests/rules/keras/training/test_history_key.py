from workspace import fixed, source


def test_a_key_is_followed_into_a_row_of_a_table():
    text = source("""
        import keras
        table = pd.DataFrame(keras.Sequential().fit(x).history)
        print(table.loc[best]['lr'])
    """)
    assert fixed(text, "--from", "2.15") == text.replace("'lr'", "'learning_rate'")
