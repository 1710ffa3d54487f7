package io.holdfast.spring.bank;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Account {
    @Id
    public String name;

    public long balance;
}
