import shop


def test_empty_cart():
    assert shop.total([]) == 0


def test_total_includes_tax():
    assert shop.total([10, 20]) == 36


def test_tax_free_export():
    shop.settings["tax"] = 0
    assert shop.total([10, 20]) == 30
