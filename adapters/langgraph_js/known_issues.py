KNOWN = {"sqlite": (), "functional": ()}
