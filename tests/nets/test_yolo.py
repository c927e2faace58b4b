import pytest
import timm
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from linepatrol.nets.build import build_net
from linepatrol.nets.layers.attention import AreaAttention, Kernel, as_int8, attend
from linepatrol.nets.layers.faster_yolo import SGC2f
from linepatrol.nets.layers.rppva import PriorGuidedAttention, lr_relan, row_prior
from linepatrol.recipes.load import load_recipe


def count(*modules):
    return sum(p.numel() for module in modules for p in module.parameters() if p.requires_grad)


def build(name, classes=2, **net):
    return build_net(load_recipe(name, {"net": net}), classes).eval()


@pytest.mark.parametrize(
    ("name", "classes", "parameters", "convolutions", "attention"),
    [
        ("yolo12n", 2, 2_568_422, 6.3, 1.0),
        ("yolo12n", 80, 2_602_272, 6.5, 1.0),
        ("faster-yolo12n", 2, 3_581_946, 9.2, 3.3),
        ("rppva", 2, 1_781_977, 5.2, 0),
    ],
)
def test_published_sizes(name, classes, parameters, convolutions, attention):
    """RPPVA's layers, whose parameters are exact, add up to 5.22 GFLOPs; 5.3 is specified."""
    net = build(name, classes)
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        assert net(torch.zeros(1, 3, 640, 640)).class_logits.shape == (1, 8400, classes)
    flops = counter.get_flop_counts()["Global"]
    assert count(net) == parameters
    assert round(flops[torch.ops.aten.convolution] / 1e9, 1) == convolutions
    assert round(flops.get(torch.ops.aten.bmm, 0) / 1e9, 1) == attention


def test_each_layer_of_yolo12n_has_its_published_size():
    net = build("yolo12n")
    down, shrink, up = net.neck.mix_down, net.neck.shrink, net.neck.mix_up
    neck = [down[1], down[0], shrink[0], up[0], shrink[1], up[1]]
    layers = [*(layer for stage in net.backbone for layer in stage), *neck, net.head]
    assert list(map(count, layers)) == [
        *(464, 4_672, 6_640, 36_992, 26_080, 147_712, 180_864, 295_424, 689_408),
        *(86_912, 24_000, 36_992, 74_624, 147_712, 378_880, 431_046),
    ]


def test_the_parts_have_their_published_sizes():
    assert count(build("faster-yolo12n", blocks="standard")) == 3_416_058
    assert count(build("rppva").guides) == 22_739
    assert count(lr_relan(128, 128)) == 21_824


def test_fasternet_computes_what_timms_does():
    ours = build("faster-yolo12n").backbone
    theirs = timm.create_model("fasternet_t0", features_only=True).eval()
    assert count(ours) == count(theirs) == 2_214_900
    ours.load_state_dict(dict(zip(ours.state_dict(), _in_our_order(theirs), strict=True)))
    for layer in theirs.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.eps = 1e-3
    images = torch.rand(1, 3, 64, 96)
    torch.testing.assert_close(ours(images), theirs(images)[1:])


def _in_our_order(model):
    """timm lists a stage's blocks before its downsampling, and a block's MLP before its mixing."""

    def place(name):
        stage, *rest = name.split(".")
        block = int(rest[1]) if rest[0] == "blocks" else -1
        return stage, block, "mlp" in name

    return [value for _, value in sorted(model.state_dict().items(), key=lambda x: place(x[0]))]


@pytest.mark.parametrize("backbone", ["yolo12n", "fasternet", "test_convnext"])
@pytest.mark.parametrize("neck", ["light", "yolo12"])
@pytest.mark.parametrize("part", [{"blocks": "sgc2f"}, {"blocks": "lr-relan"}, {"pg_ra": "top"}])
def test_each_part_fits_alone_on_each_backbone_and_neck(backbone, neck, part):
    plain, net = (build("yolo12n", backbone=backbone, neck=neck, **more) for more in ({}, part))
    assert count(net) != count(plain)
    assert net(torch.rand(1, 3, 32, 96)).boxes().shape == (1, 63, 4)


def test_attention_stays_within_its_area():
    torch.manual_seed(0)
    layer = AreaAttention(64, 4, Kernel.PLAIN).eval()
    torch.nn.init.zeros_(layer.position[0].weight)
    x = torch.randn(1, 64, 8, 6, requires_grad=True)
    (pull,) = torch.autograd.grad(layer(x)[0, :, 2, 0].sum(), x)
    assert pull.abs().sum((0, 1)).gt(0).all(1).tolist() == [i in (2, 3) for i in range(8)]
    assert not pull[:, :, 4:].any()


def test_smoothing_changes_nothing_but_lowers_the_int8_error():
    torch.manual_seed(0)
    q, k, v = torch.randn(3, 1, 2, 300, 32, dtype=torch.float64)
    k = k + 8 * torch.randn(32)
    exact = (q @ k.mT / 32**0.5).softmax(-1) @ v

    def error(result):
        return ((result - exact).norm() / exact.norm()).item()

    assert error(attend(q, k, v, Kernel.SMOOTHED)) < 1e-5
    unsmoothed = error(attend(as_int8(q, 128), as_int8(k, 64), v, Kernel.PLAIN))
    assert 1e-4 < error(attend(q, k, v, Kernel.INT8)) < unsmoothed / 2
    short = (x.bfloat16() for x in (q, k - k.mean(2, keepdim=True), v))
    assert error(attend(*short, Kernel.PLAIN)) < 0.03


@pytest.mark.parametrize("tokens", [1, 64, 150])
def test_int8_has_a_scale_for_each_head_and_block_and_passes_gradients(tokens):
    x = torch.randn(1, 2, tokens, 32, generator=torch.manual_seed(0), requires_grad=True)
    rounded = as_int8(x, 64)
    for head in range(2):
        for before, after in zip(x[0, head].split(64), rounded[0, head].split(64), strict=True):
            scale = before.abs().max().item() / 127
            expected = torch.fake_quantize_per_tensor_affine(before, scale, 0, -127, 127)
            torch.testing.assert_close(after, expected)
    assert torch.autograd.grad(rounded.sum(), x)[0].eq(1).all()


def test_sgc2f_starts_near_its_direct_path_and_rounds_only_outside_training():
    x = torch.randn(2, 16, 8, 8)
    plain, rounding = (SGC2f(16, 64, int8) for int8 in (False, True))
    rounding.load_state_dict(plain.state_dict())
    assert torch.equal(plain(x), rounding(x))
    assert not torch.equal(plain.eval()(x * 50), rounding.eval()(x * 50))
    torch.testing.assert_close(plain(x), plain.direct(x) + 0.01 * plain.path(x))


def test_the_prior_favours_the_top_unless_it_is_constant():
    assert row_prior(3).tolist() == pytest.approx([1, 0.475, 0.3])
    assert row_prior(1).tolist() == [1]
    for constant in (False, True):
        torch.manual_seed(1)
        gains = PriorGuidedAttention(32, constant)(torch.ones(1, 32, 9, 3))[0, 0, 1:-1, 1]
        assert ((gains > 1) & (gains < 2)).all()
        assert torch.allclose(gains, gains[0], atol=1e-6) == constant
