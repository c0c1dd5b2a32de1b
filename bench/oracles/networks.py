from ipaddress import IPv4Network, IPv6Network
from random import choice, getrandbits, randint


def cases(_):
    while True:
        family, bits = choice([(IPv4Network, 32), (IPv4Network, 32), (IPv6Network, 128)])
        net = family((getrandbits(bits), randint(1, bits - 2)), strict=False)
        edge = int(choice([net[0], net[-1]])) + choice([-1, 0, 1])
        other = family((edge % 2**bits, randint(1, bits)), strict=False)
        address, slip = family(edge % 2**bits)[0], choice([0, 1])
        yield dict(claim=f"{net} contains {choice([address, address.exploded])}", holds=address in net)
        yield dict(claim=f"{other} is not in {net}", holds=not other.subnet_of(net))
        yield dict(claim=f"{net} overlaps {other}", holds=net.overlaps(other))
        yield dict(claim=f"{net} has {net.num_addresses + slip} addresses", holds=not slip)
        yield dict(claim=f"the last address of {net} is {address}", holds=address == net[-1])
        yield dict(claim=f"the netmask of {net} is {(other if slip else net).netmask}", holds=not slip or net.netmask == other.netmask)
