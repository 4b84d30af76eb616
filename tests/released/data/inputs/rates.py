class Scaled:
    def __init__(self, factor):
        self.factor = factor

    def convert(self, text):
        return str(int(text) * self.factor)

    def sql(self, column):
        return f"CAST({column} AS SIGNED) * {self.factor}"
