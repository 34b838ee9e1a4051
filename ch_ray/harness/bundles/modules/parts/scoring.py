def outcome(scoring, guess, secret):
    """What a probe would be told if that were the secret."""
    if scoring == "order":
        gap = float(secret) - float(guess)
        return "higher" if gap > 0 else "lower" if gap < 0 else "equal"
    guess, secret = (text.split() if " " in text else list(text) for text in (guess, secret))
    placed = sum(one == other for one, other in zip(guess, secret, strict=False))
    shared = sum(min(guess.count(symbol), secret.count(symbol)) for symbol in set(guess))
    return [placed, shared - placed]
