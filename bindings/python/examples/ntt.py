"""Transforms a polynomial, and multiplies two under encryption. It runs with or without a GPU."""

import mgpu
import numpy as np

plan = mgpu.Plan(log_n=2, moduli=17)
values = plan.forward(np.array([1, 2, 3, 4]), evaluation_order="natural")
print(f"1 + 2X + 3X^2 + 4X^3 modulo 17, on {plan.context.devices[0].name}: {values}")
assert values.tolist() == [10, 6, 15, 7]

ring = mgpu.Plan(log_n=13, moduli=mgpu.find_primes(4, bits=50, log_n=13), ring="negacyclic")
fhe = mgpu.Fhe(ring, "bfv", plain_modulus=65537)
secret = fhe.load_key("secret", fhe.generate_key("secret"))
public = fhe.load_key("public", fhe.generate_key("public", secret))
relinearization = fhe.load_key("relinearization", fhe.generate_key("relinearization", secret))

messages = np.zeros((2, 8192), np.int64)
messages[:, :2] = [[1, 2], [3, 4]]
a, b = fhe.encrypt(messages, public)
product = fhe.decrypt(fhe.multiply(a, b, relinearization), secret)
print(f"(1 + 2X)(3 + 4X) under BFV: {product[:3]}")
assert product[:3].tolist() == [3, 10, 8] and not product[3:].any()
