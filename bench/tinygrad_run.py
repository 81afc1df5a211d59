"""Usage: tinygrad_run.py [DEVICE]

Trains a small convolutional network on a device of tinygrad's, and prints the last loss."""

import sys

from tinygrad import Context, Tensor, nn

BATCH, SIDE, CHANNELS, HIDDEN, CLASSES = 32, 28, 8, 128, 10
STEPS = 20


def main() -> None:
    with Context(DEV=sys.argv[1] if len(sys.argv) > 1 else "METAL", TRAINING=1):
        Tensor.manual_seed(1)
        convolution = nn.Conv2d(1, CHANNELS, 3)
        first = nn.Linear(CHANNELS * ((SIDE - 2) // 2) ** 2, HIDDEN)
        second = nn.Linear(HIDDEN, CLASSES)
        optimizer = nn.optim.SGD(nn.state.get_parameters([convolution, first, second]), lr=0.01)
        for _ in range(STEPS):
            images = Tensor.rand(BATCH, 1, SIDE, SIDE)
            labels = Tensor.randint(BATCH, high=CLASSES)
            optimizer.zero_grad()
            features = convolution(images).relu().avg_pool2d().flatten(1)
            loss = second(first(features).relu()).sparse_categorical_crossentropy(labels)
            loss.backward()
            loss.realize(*optimizer.schedule_step())
        print(loss.item())


if __name__ == "__main__":
    main()
