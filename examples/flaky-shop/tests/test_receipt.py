import shop

NOON_UTC_ON_1_MARCH = 1709294400


def test_receipt_date():
    assert shop.receipt_date(NOON_UTC_ON_1_MARCH) == "2024-03-01"


def test_single_label():
    assert shop.labels(["sale", "sale"]) == "sale"


def test_labels():
    assert shop.labels(["new", "sale"]) == "new, sale"
