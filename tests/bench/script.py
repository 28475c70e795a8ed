from sympy import Matrix, Rational

theta, x = Matrix([Rational(-1, 2), 0, Rational(1, 2)]), Matrix([1, 0, 0])
print(theta + Rational(1, 100) * (Rational(-3, 10) - theta.dot(x)) / Rational(1, 5) ** 2 * x)
